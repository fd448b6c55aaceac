//! Hashes of what a result depends on. Changing how they are made orphans every stored result.

use physweep_compute::setting::Values;
use physweep_records::{Id, Value};

/// Every part is written with its length or its type, so no two lists of parts give the same bytes.
pub(crate) struct Identity(Vec<u8>);

impl Identity {
    pub fn of(kind: &str) -> Self {
        Self(Vec::with_capacity(128)).text(kind)
    }

    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    pub fn text(self, text: &str) -> Self {
        self.number(text.len() as u64).bytes(text.as_bytes())
    }

    pub fn id(self, id: Id) -> Self {
        self.bytes(&id.0)
    }

    pub fn value(self, value: &Value) -> Self {
        match value {
            Value::Flag(flag) => self.bytes(b"f").number(u64::from(*flag)),
            Value::Integer(integer) => self.bytes(b"i").number(*integer as u64),
            Value::Real(real) => self.bytes(b"r").number(real.to_bits()),
            Value::Text(text) => self.bytes(b"t").text(text),
        }
    }

    pub fn values(self, values: &Values) -> Self {
        let counted = self.number(values.len() as u64);
        values.iter().fold(counted, |identity, (name, value)| identity.text(name).value(value))
    }

    pub fn finish(self) -> Id {
        hash(&self.0)
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

/// The hash of a saved model, or of any other bytes.
pub fn hash(bytes: &[u8]) -> Id {
    Id(*blake3::hash(bytes).as_bytes().first_chunk().expect("BLAKE3 gives 32 bytes"))
}
