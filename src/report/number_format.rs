//! Numbers as spreadsheets write them: with a decimal point or comma, and with digit grouping.

/// The notation of the numbers in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberFormat {
    /// `1,234.5`
    DecimalPoint,
    /// `1.234,5`
    DecimalComma,
    /// No number in the file shows whether `1,234` is an integer. A point is a decimal point.
    Undetermined,
}

impl NumberFormat {
    /// Returns the format of the first of `cells` that is valid in only one format.
    pub fn infer<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        cells.into_iter().find_map(|cell| {
            match (parse_decimal(cell, '.', ','), parse_decimal(cell, ',', '.')) {
                (Some(_), None) => Some(Self::DecimalPoint),
                (None, Some(_)) => Some(Self::DecimalComma),
                _ => None,
            }
        })
    }

    /// Parses a finite, non-negative number. An error describes what was expected.
    pub fn parse_number(self, cell: &str) -> Result<f64, &'static str> {
        let number = match self {
            Self::DecimalComma => parse_decimal(cell, ',', '.')
                .ok_or("a non-negative number with a decimal comma, as elsewhere in the file")?,
            Self::DecimalPoint | Self::Undetermined => {
                parse_decimal(cell, '.', ',').ok_or("a non-negative number such as 0.5")?
            }
        };
        if self == Self::Undetermined && cell.contains(',') {
            return Err("a number with a decimal point, since this comma may also group digits");
        }
        Ok(number)
    }

    /// Parses a non-negative integer, which may have a zero fraction, as in `12.0`.
    pub fn parse_count(self, cell: &str) -> Result<u64, &'static str> {
        let format = match self {
            Self::Undetermined => Self::DecimalPoint,
            format => format,
        };
        match format.parse_number(cell) {
            Ok(number) if number.fract() == 0.0 => Ok(number as u64),
            _ => Err("a non-negative integer"),
        }
    }
}

/// Parses a finite, non-negative number. White space and `group_separator` may divide its integer
/// part into groups of three digits.
fn parse_decimal(cell: &str, decimal_separator: char, group_separator: char) -> Option<f64> {
    let (integer_part, fraction) = match cell.split_once(decimal_separator) {
        Some((integer_part, fraction)) => (integer_part, Some(fraction)),
        None => (cell, None),
    };
    let groups: Vec<&str> = integer_part
        .split(|character: char| character == group_separator || character.is_whitespace())
        .collect();
    if let [first, rest @ ..] = groups.as_slice()
        && !rest.is_empty()
    {
        let is_first_valid = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !is_first_valid || rest.iter().any(|group| group.len() != 3) {
            return None;
        }
    }
    let mut text = groups.concat();
    if let Some(fraction) = fraction {
        text.push('.');
        text.push_str(fraction);
    }
    let number: f64 = text.parse().ok()?;
    (0.0..f64::INFINITY).contains(&number).then_some(number)
}
