//! Where on Hugging Face the voices and the models are, and the hashes of those that are pinned.

use motionbox_model::{Code, Result};

pub const DEFAULT_VOICE: &str = "en_US-ljspeech-medium";
pub const DEFAULT_MODEL: &str = "base";

/// A name, its size in MB, and the hashes of its model and of its settings. Each is in the public domain.
const VOICES: [(&str, u32, [&str; 2]); 3] = [
    (
        DEFAULT_VOICE,
        64,
        [
            "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
            "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
        ],
    ),
    (
        "en_US-john-medium",
        64,
        [
            "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
            "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
        ],
    ),
    (
        "en_GB-cori-high",
        114,
        [
            "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
            "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec",
        ],
    ),
];

/// As the voices, with the hashes of its weights and its settings.
const MODELS: [(&str, u32, [&str; 2]); 2] = [
    (
        "tiny",
        152,
        [
            "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
            "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98",
        ],
    ),
    (
        DEFAULT_MODEL,
        291,
        [
            "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
            "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
        ],
    ),
];
const VOCABULARY: &str = "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9";

/// Some files in one folder of the hub.
pub(crate) struct Published {
    pub folder: String,
    /// Each with its hash, if it is pinned.
    pub files: Vec<(String, Option<&'static str>)>,
    /// In words, with its licence and its size.
    pub description: String,
}

/// A name is also that of a file.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|one| one.is_alphanumeric() || "_-.".contains(one));
    (is_plain && name.len() < 100 && name.starts_with(char::is_alphanumeric))
        .then_some(())
        .ok_or_else(|| Code::InvalidArgument.with(format!("{name:?} is no name of a voice or a model")))
}

pub(crate) fn voice_files(name: &str) -> [String; 2] {
    ["onnx", "onnx.json"].map(|extension| format!("{name}.{extension}"))
}

pub(crate) fn published_voice(name: &str) -> Result<Published> {
    let [locale, speaker, quality] = name.split('-').collect::<Vec<_>>()[..] else {
        return Err(Code::InvalidArgument.with(format!("{name:?} is no voice of Piper's, such as {DEFAULT_VOICE}")));
    };
    let language = locale.split('_').next().unwrap_or_default();
    let folder = format!("rhasspy/piper-voices/resolve/main/{language}/{locale}/{speaker}/{quality}");
    let pinned = VOICES.iter().find(|voice| voice.0 == name);
    let description = match pinned {
        Some((_, size, _)) => format!("the voice {name} (public domain) from Hugging Face: {size} MB"),
        None => format!(
            "the voice {name} from Hugging Face: 20 to 140 MB. Its licence is in https://huggingface.co/{folder}/MODEL_CARD"
        ),
    };
    let files = voice_files(name).into_iter().enumerate().map(|(at, file)| (file, pinned.map(|voice| voice.2[at])));
    Ok(Published { folder, files: files.collect(), description })
}

pub(crate) const MODEL_FILES: [&str; 3] = ["model.safetensors", "config.json", "vocab.json"];

pub(crate) fn published_model(name: &str) -> Result<Published> {
    let unknown = || {
        Code::InvalidArgument.with(format!("only tiny and base are fetched. For {name}, name its folder with --models"))
    };
    let (_, size, [weights, settings]) = MODELS.iter().find(|model| model.0 == name).ok_or_else(unknown)?;
    Ok(Published {
        folder: format!("openai/whisper-{name}/resolve/main"),
        files: MODEL_FILES.into_iter().map(String::from).zip([*weights, *settings, VOCABULARY].map(Some)).collect(),
        description: format!("the model openai/whisper-{name} (Apache-2.0) from Hugging Face: {size} MB"),
    })
}
