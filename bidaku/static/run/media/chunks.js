/** A sound that repeats itself is sent as chunks, each once: see stimuli/media/compression.py. */

import { wavFile } from "../speech/wav.js";

const HEADER_BYTES = 24;
const CARRIER_RATE = 44100;
/** The first two frames that a file carries are this, and its negative. */
const SCALE = 2 ** 14;

/** @param {string} name */
export function isChunked(name) {
  return name.endsWith(".chunks");
}

/**
 * A piece of a sound, as the WAV file that it was made from.
 * @param {ArrayBuffer} file
 * @param {Map<number, Int16Array>} known The chunks of the earlier pieces. This one's are added.
 */
export async function fromChunks(file, known) {
  const [, , rate, channels, count, added] = new Uint32Array(file, 0, HEADER_BYTES / 4);
  const labels = new Uint32Array(file, HEADER_BYTES, count);
  const lengths = new Uint32Array(file, HEADER_BYTES + 4 * count, added);
  const carried = await samplesOf(file.slice(HEADER_BYTES + 4 * (count + added)));
  let [start, taken] = [2 * channels, 0];
  const chunks = Array.from(labels, (label) => {
    if (!known.has(label)) {
      const end = start + channels * lengths[taken++];
      known.set(label, carried.slice(start, end));
      start = end;
    }
    return /** @type {Int16Array} */ (known.get(label));
  });
  return wavFile(chunks, rate, channels);
}

/**
 * The very numbers that were encoded, with the channels interleaved.
 * @param {ArrayBuffer} flac
 */
async function samplesOf(flac) {
  const decoded = await new OfflineAudioContext(1, 1, CARRIER_RATE).decodeAudioData(flac);
  const channels = decoded.numberOfChannels;
  const samples = new Int16Array(channels * decoded.length);
  for (let channel = 0; channel < channels; channel++) {
    const values = decoded.getChannelData(channel);
    const [up, down] = [SCALE / values[0], -SCALE / values[1]];
    for (let frame = 0; frame < values.length; frame++) {
      const value = values[frame];
      samples[channels * frame + channel] = Math.round(value * (value > 0 ? up : down));
    }
  }
  return samples;
}
