"""Whether a browser gets from stored sounds the very samples of their WAV."""

import numpy as np

from bidaku.stimuli.media.audio import in_pieces
from bidaku.stimuli.media.compression import compressed
from bidaku.stimuli.speech import Voice, speak
from bidaku.stimuli.speech.sound import wav_file

COUNT_DIFFERENCES = """async (sounds) => {
    const { loadAhead, mediaFile, soundFile } = await import("/static/run/media/files.js");
    loadAhead([{ audio: sounds.map(([stored]) => stored), images: [] }]);
    const decoded = async (file, rate) => {
      const buffer = await new OfflineAudioContext(1, 1, rate).decodeAudioData(file);
      const channels = [...Array(buffer.numberOfChannels).keys()];
      const values = channels.map((channel) => buffer.getChannelData(channel));
      return Array.from(values[0]).flatMap((_, frame) => values.map((each) => each[frame]));
    };
    const differing = (got, due, differ) =>
      Math.abs(got.length - due.length) + got.filter((x, i) => differ(x, due[i])).length;
    const counts = [];
    for (const [stored, plain, rate] of sounds) {
      let count = 0;
      for (const number of stored.keys()) {
        const wav = await (await mediaFile(plain[number])).arrayBuffer();
        const got = await decoded(await soundFile(stored, number), rate);
        // Some decoders take full scale to be 32,767 above zero.
        count += Math.min(...[32768, 32767].map((top) => differing(got, new Int16Array(wav, 44),
          (x, due) => Math.abs(x * (x > 0 ? top : 32768) - due) > 0.01)));
        const resampled = await decoded(await soundFile(stored, number), 48000);
        count += differing(resampled, await decoded(wav, 48000),
          (x, due) => Math.abs(x - due) > 2 / 32768);
      }
      counts.push(count);
    }
    return counts;
}"""


def stored_sounds(lab):
    """For each, the names of its pieces as they are stored, and as WAV, and its rate."""
    noise = np.random.default_rng(1).integers(-(2**15), 2**15, 9000, dtype=np.int16)
    noise[:2] = -(2**15), 2**15 - 1
    wavs = [
        (speak("ba", Voice(consonant_ms=30, vowel_ms=50)).wav(), 16_000),
        (speak("bi.da.ku", Voice()).wav(), 16_000),
        (wav_file(noise.tobytes(), 44_100, 2), 44_100),
        (wav_file(np.tile(noise, 3).tobytes(), 22_050, 2), 22_050),
        (wav_file(np.tile(noise, 19).tobytes(), 8000, 1), 8000),
    ]
    sounds = []
    with lab.media.batch() as batch:
        for wav, rate in wavs:
            suffix, files = compressed(wav)
            plain = [batch.store(piece, ".wav") for piece in in_pieces(wav)]
            sounds.append([[batch.store(file, suffix) for file in files], plain, rate])
    assert [stored[0][33:] for stored, *_ in sounds] == ["flac"] * 3 + ["chunks"] * 2
    return sounds
