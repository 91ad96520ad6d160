//! From a Whisper model as Hugging Face has it to the file that whisper.cpp reads.

use half::f16;
use motionbox_model::{Code, Result};
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufWriter, Error, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

const MAGIC: u32 = 0x6767_6d6c;
/// Of a transform of 400 samples at 16 kHz.
const BINS: usize = 201;

/// The parts of a tensor's name there, and here. They are replaced in this order.
const NAMES: [(&str, &str); 17] = [
    ("model.", ""),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("layers", "blocks"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("proj_out.weight", ""),
];

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<u32>,
    data_offsets: (u64, u64),
}

/// Slaney's triangular filters, from 0 to 8 kHz.
fn mel_filters(count: usize) -> Vec<f32> {
    let step = 6.4_f64.ln() / 27.0;
    let hertz = |at: usize| match (15.0 + 8_f64.ln() / step) * at as f64 / (count + 1) as f64 {
        mel if mel < 15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * (step * (mel - 15.0)).exp(),
    };
    let weight = |at: usize| {
        let ([low, middle, high], bin) = ([0, 1, 2].map(|edge| hertz(at / BINS + edge)), (at % BINS) as f64 * 40.0);
        f64::min((bin - low) / (middle - low), (high - bin) / (high - middle)).max(0.0) * 2.0 / (high - low)
    };
    (0..count * BINS).map(|at| weight(at) as f32).collect()
}

/// In the order of their ids. The vocabulary writes each byte as a printable character.
fn tokens(vocabulary: HashMap<String, u32>) -> Vec<Vec<u8>> {
    let hidden: Vec<u8> = (0..=32).chain(127..=160).chain([173]).collect();
    let byte = |one: char| u8::try_from(one).ok().or_else(|| hidden.get(one as usize - 256).copied());
    let ordered: BTreeMap<u32, String> = vocabulary.into_iter().map(|(text, id)| (id, text)).collect();
    ordered.values().map(|text| text.chars().filter_map(byte).collect()).collect()
}

pub(crate) fn convert(weights: &Path, settings: &Path, vocabulary: &Path, output: &Path) -> Result<()> {
    let wrong = |why: &str| Code::InvalidArgument.with(format!("this is no Whisper model: {why}"));
    let unreadable = |error: serde_json::Error| wrong(&error.to_string());
    let settings: Value = serde_json::from_slice(&std::fs::read(settings)?).map_err(unreadable)?;
    let setting = |name: &str| {
        settings[name].as_u64().map(|value| value as u32).ok_or_else(|| wrong(&format!("it has no {name}")))
    };
    let (weights, mut output) = (File::open(weights)?, BufWriter::new(File::create(output)?));
    let read = |from: u64, to: u64| {
        let length = to.checked_sub(from).filter(|_| weights.metadata().is_ok_and(|found| to <= found.len()));
        let mut bytes = vec![0; length.ok_or_else(|| wrong("its weights are cut short"))? as usize];
        Result::Ok(weights.read_exact_at(&mut bytes, from).map(|()| bytes)?)
    };
    let mut write = |numbers: &[u32], bytes: &[u8]| {
        output.write_all(&numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>())?;
        output.write_all(bytes)
    };
    let sizes = "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers max_target_positions \
        d_model decoder_attention_heads decoder_layers num_mel_bins";
    let (sizes, mels) = (sizes.split_whitespace().map(setting).collect::<Result<Vec<_>>>()?, setting("num_mel_bins")?);
    // The 1 says that matrices are of 16 bits.
    let filters: Vec<u8> = mel_filters(mels as usize).into_iter().flat_map(f32::to_le_bytes).collect();
    write(&[&[MAGIC], &sizes[..], &[1, mels, BINS as u32]].concat(), &filters)?;
    let tokens = tokens(serde_json::from_slice(&std::fs::read(vocabulary)?).map_err(unreadable)?);
    write(&[tokens.len() as u32], &[])?;
    tokens.iter().try_for_each(|token| write(&[token.len() as u32], token))?;

    let data = u64::from_le_bytes(read(0, 8)?.try_into().expect("they are eight")).saturating_add(8);
    let index: BTreeMap<String, Value> = serde_json::from_slice(&read(8, data)?).map_err(unreadable)?;
    for (name, tensor) in index.into_iter().filter(|(name, _)| name != "__metadata__") {
        let Tensor { dtype, mut shape, data_offsets: (from, to) } = Tensor::deserialize(tensor).map_err(unreadable)?;
        let (name, bytes) =
            (NAMES.iter().fold(name, |name, (old, new)| name.replace(old, new)), read(data + from, data + to)?);
        let values: Vec<f32> = match dtype.as_str() {
            _ if name.is_empty() => continue,
            "F32" => bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect(),
            "F16" => bytes.as_chunks().0.iter().map(|value| f16::from_le_bytes(*value).to_f32()).collect(),
            other => return Err(wrong(&format!("its numbers are {other}"))),
        };
        let is_half = shape.len() > 1 && !name.ends_with("positional_embedding");
        shape.extend((name.contains(".conv") && shape.len() == 1).then_some(1));
        shape.reverse();
        write(&[&[shape.len() as u32, name.len() as u32, is_half.into()], &shape[..]].concat(), name.as_bytes())?;
        let bytes: Vec<u8> = match is_half {
            true => values.into_iter().flat_map(|value| f16::from_f32(value).to_le_bytes()).collect(),
            false => values.into_iter().flat_map(f32::to_le_bytes).collect(),
        };
        write(&[], &bytes)?;
    }
    Ok(output.into_inner().map_err(Error::from)?.sync_all()?)
}
