//! The `$` names that TPTP defines, and the types of the arithmetic ones.

use crate::logic::{TermBank, Type};

/// The type of an arithmetic operator, which is overloaded on the numeric type of its arguments.
#[derive(Clone, Copy)]
pub struct ArithmeticSignature {
    arity: usize,
    result: ResultType,
}

#[derive(Clone, Copy)]
enum ResultType {
    Fixed(Type),
    ArgumentType,
    /// The argument type, except that the quotient of two integers is rational.
    Quotient,
}

impl ArithmeticSignature {
    pub fn find(name: &str) -> Option<Self> {
        let (arity, result) = match name {
            "$less" | "$lesseq" | "$greater" | "$greatereq" => (2, ResultType::Fixed(Type::BOOL)),
            "$is_int" | "$is_rat" => (1, ResultType::Fixed(Type::BOOL)),
            "$to_int" => (1, ResultType::Fixed(Type::INT)),
            "$to_rat" => (1, ResultType::Fixed(Type::RAT)),
            "$to_real" => (1, ResultType::Fixed(Type::REAL)),
            "$uminus" | "$abs" | "$floor" | "$ceiling" | "$truncate" | "$round" => {
                (1, ResultType::ArgumentType)
            }
            "$sum" | "$difference" | "$product" | "$quotient_e" | "$quotient_t" | "$quotient_f"
            | "$remainder_e" | "$remainder_t" | "$remainder_f" => (2, ResultType::ArgumentType),
            "$quotient" => (2, ResultType::Quotient),
            _ => return None,
        };
        Some(Self { arity, result })
    }

    /// Returns the operator's type for arguments of `argument_type`, if that type is numeric.
    pub fn instantiate(self, bank: &mut TermBank, argument_type: Type) -> Option<Type> {
        if !argument_type.is_numeric() {
            return None;
        }
        let result_type = match self.result {
            ResultType::Fixed(ty) => ty,
            ResultType::Quotient if argument_type == Type::INT => Type::RAT,
            ResultType::Quotient | ResultType::ArgumentType => argument_type,
        };
        Some(
            bank.types
                .make_function(&[argument_type; 2][..self.arity], result_type),
        )
    }
}

/// Returns true if TPTP defines a symbol or a type called `name`.
pub fn is_defined_name(name: &str) -> bool {
    const SYMBOLS: [&str; 5] = ["$true", "$false", "$ite", "$let", "$distinct"];
    const TYPES: [&str; 8] = [
        "$o", "$oType", "$i", "$iType", "$int", "$rat", "$real", "$tType",
    ];
    SYMBOLS.contains(&name) || TYPES.contains(&name) || ArithmeticSignature::find(name).is_some()
}

/// Returns true if `name` starts with `$$`, so that its meaning is specific to some system.
pub fn is_system_name(name: &str) -> bool {
    name.starts_with("$$")
}

/// Returns the name of the tuple symbol and the tuple type with `length` components.
///
/// No input can contain such a name, and the printer recognizes a tuple type by its bracket.
pub fn format_tuple_name(length: usize) -> String {
    format!("[{length}]")
}
