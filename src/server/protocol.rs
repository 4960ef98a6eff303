//! The messages of JSON-RPC 2.0.

use crate::limits::StopReason;
use crate::portfolio::SessionError;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::fmt::Display;

/// The `code` of an error response. JSON-RPC defines the negative ones.
#[derive(Clone, Copy)]
pub enum ErrorCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    InternalError = -32603,
    InvalidInput = 1,
    StoreError = 2,
    Stopped = 3,
}

/// The `error` member of a response.
pub struct RpcError {
    code: ErrorCode,
    message: String,
    data: Option<Value>,
}

impl RpcError {
    pub fn new(code: ErrorCode, message: impl Display) -> Self {
        Self {
            code,
            message: message.to_string(),
            data: None,
        }
    }
}

impl From<SessionError> for RpcError {
    fn from(error: SessionError) -> Self {
        match &error {
            SessionError::Input(read_error) => {
                let location = read_error.location.as_ref();
                let data = json!({
                    "status": read_error.status,
                    "line": location.map(|location| location.line),
                    "column": location.map(|location| location.column),
                });
                Self {
                    data: Some(data),
                    ..Self::new(ErrorCode::InvalidInput, error)
                }
            }
            SessionError::Store(_) => Self::new(ErrorCode::StoreError, error),
            SessionError::Stopped(StopReason::Panic(_)) => {
                Self::new(ErrorCode::InternalError, error)
            }
            SessionError::Stopped(_) => Self::new(ErrorCode::Stopped, error),
        }
    }
}

/// A request, or the error that a malformed one is answered with.
pub struct Request {
    /// The id, or `None` for a notification, which gets no response.
    pub id: Option<Value>,
    pub call: Result<MethodCall, RpcError>,
}

#[derive(Deserialize)]
pub struct MethodCall {
    #[serde(rename = "jsonrpc")]
    _version: ProtocolVersion,
    pub method: String,
    #[serde(default)]
    pub params: Value,
}

#[derive(Deserialize)]
enum ProtocolVersion {
    #[serde(rename = "2.0")]
    V2,
}

/// The content of one line: a single item, or a batch, whose responses form an array.
pub struct Message<Item> {
    pub items: Vec<Item>,
    pub is_batch: bool,
}

impl Message<Request> {
    pub fn parse(line: &str) -> Self {
        match serde_json::from_str(line) {
            Ok(Value::Array(batch)) if !batch.is_empty() => Self {
                items: batch.into_iter().map(Request::from_value).collect(),
                is_batch: true,
            },
            Ok(value) => Self::from_request(Request::from_value(value)),
            Err(error) => Self::from_request(Request::from_error(ErrorCode::ParseError, error)),
        }
    }

    pub fn from_request(request: Request) -> Self {
        Self {
            items: vec![request],
            is_batch: false,
        }
    }
}

impl Request {
    /// Returns a request whose id is unknown, and which is answered with an error.
    pub fn from_error(code: ErrorCode, message: impl Display) -> Self {
        Self {
            id: Some(Value::Null),
            call: Err(RpcError::new(code, message)),
        }
    }

    fn from_value(value: Value) -> Self {
        let id = value.get("id").cloned();
        let has_valid_id = matches!(
            id,
            None | Some(Value::Null | Value::Number(_) | Value::String(_))
        );
        if !value.is_object() || !has_valid_id {
            let message = "a request must be an object whose `id` is a number or a string";
            return Self::from_error(ErrorCode::InvalidRequest, message);
        }
        match serde_json::from_value(value) {
            Ok(call) => Self { id, call: Ok(call) },
            Err(error) => Self {
                id: Some(id.unwrap_or_default()),
                call: Err(RpcError::new(ErrorCode::InvalidRequest, error)),
            },
        }
    }
}

/// Deserializes `params`. An error names the path of the invalid member.
pub fn parse_params<Params: DeserializeOwned>(params: Value) -> Result<Params, RpcError> {
    serde_path_to_error::deserialize(params)
        .map_err(|error| RpcError::new(ErrorCode::InvalidParams, format_args!("params: {error}")))
}

pub fn build_response(id: Value, result: Result<Value, RpcError>) -> Value {
    match result {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(error) => json!({
            "jsonrpc": "2.0",
            "id": id,
            "error": { "code": error.code as i32, "message": error.message, "data": error.data },
        }),
    }
}
