"""Speaks order.json with Piper, and writes speech.wav and times.json: the start and the end of each piece."""

import json
import unicodedata
import wave
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperVoice, SynthesisConfig

# Between two sentences, in seconds.
PAUSE = 0.25
# The level of what is voiced, which is about -16 LUFS, and the most that a sample may be.
LEVEL = 0.11
PEAK = 0.7

Span = tuple[float, float]


def is_sound(phoneme: str) -> bool:
    """Stress marks, spaces and punctuation differ between a word alone and the same word in a sentence."""
    return unicodedata.category(phoneme[0]) in ("Ll", "Lo", "Nd")


def speak(voice: PiperVoice, text: str, speed: float) -> tuple[np.ndarray, list[tuple[str, Span]]]:
    """Gives the samples, and each phoneme with its time."""
    rate = voice.config.sample_rate
    settings = SynthesisConfig(length_scale=voice.config.length_scale / speed, normalize_audio=False)
    parts, phonemes, done = [], [], 0
    for sentence in voice.synthesize(text, settings, include_alignments=True):
        if parts:
            parts.append(np.zeros(round(PAUSE / speed * rate), np.float32))
            done += len(parts[-1])
        lengths = iter(sentence.phoneme_id_samples.tolist())
        ids = voice.config.phoneme_id_map
        # The model is given a mark, then each phoneme that it knows, and a blank after each of these.
        at = done + next(lengths) + next(lengths)
        begun = None
        for phoneme in (one for one in sentence.phonemes if one in ids):
            start, at = at, at + sum(next(lengths) for _ in range(len(ids[phoneme]) + 1))
            if is_sound(phoneme):
                phonemes.append((phoneme, ((start if begun is None else begun) / rate, at / rate)))
            # A stress mark is the start of the sound that follows it.
            begun = start if phoneme in "ˈˌ" else None
        parts.append(sentence.audio_float_array)
        done += len(parts[-1])
        print(flush=True)
    if not phonemes:
        raise SystemExit("this voice has no sound for that text")
    return np.concatenate(parts), phonemes


def times_of(voice: PiperVoice, pieces: list[str], spoken: list[tuple[str, Span]]) -> list[Span]:
    """Finds each piece by its own phonemes, since "1984" is several words and "of the" may be spoken as one."""
    own = [[one for part in voice.phonemize(piece) for one in part if is_sound(one)] for piece in pieces]
    wanted = [one for phonemes in own for one in phonemes]
    matcher = SequenceMatcher(None, wanted, [phoneme for phoneme, _ in spoken], autojunk=False)
    places = []
    for _, first, last, start, end in matcher.get_opcodes():
        places += [start + (end - start) * at // (last - first) for at in range(last - first)]
    places.append(len(spoken))
    times, at = [], 0
    for phonemes in own:
        first, last = places[at], places[at + len(phonemes)] - 1
        start = spoken[first][1][0] if first < len(spoken) else spoken[-1][1][1]
        times.append((start, spoken[last][1][1] if last >= first else start))
        at += len(phonemes)
    return times


def main() -> None:
    order = json.loads(Path("order.json").read_text())
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_seed(1)
    voice = PiperVoice.load(order["model"])
    # Piper would take [[this]] for phonemes.
    pieces = [piece.replace("[", " ").replace("]", " ") for piece in order["pieces"]]
    samples, spoken = speak(voice, "".join(pieces), order["speed"])
    peak = np.abs(samples).max()
    voiced = samples[np.abs(samples) > peak / 100]
    gain = min(LEVEL / np.sqrt(np.mean(voiced**2)), PEAK / peak)
    with wave.open("speech.wav", "wb") as file:
        file.setparams((1, 2, voice.config.sample_rate, 0, "NONE", ""))
        file.writeframes(np.round(samples * gain * 32767).astype("<i2").tobytes())
    Path("times.json").write_text(json.dumps(times_of(voice, pieces, spoken)))


main()
