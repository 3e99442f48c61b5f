const HEADER_BYTES = 44;
const FULL_SCALE = 32768;

/**
 * One channel as a 16-bit WAV file.
 * @param {Float32Array} samples From -1 to 1.
 * @param {number} rate
 */
export function wavOf(samples, rate) {
  const whole = new Int16Array(samples.length).map((_, index) =>
    Math.min(Math.max(Math.round(samples[index] * FULL_SCALE), -FULL_SCALE), FULL_SCALE - 1),
  );
  return wavFile([whole], rate, 1);
}

/**
 * @param {Int16Array[]} parts The samples, with the channels interleaved.
 * @param {number} rate
 * @param {number} channels
 */
export function wavFile(parts, rate, channels) {
  const size = parts.reduce((sum, part) => sum + part.byteLength, 0);
  const file = new ArrayBuffer(HEADER_BYTES + size);
  const view = new DataView(file);
  new Uint8Array(file).set(new TextEncoder().encode("RIFF....WAVEfmt ....................data"));
  const frame = 2 * channels;
  const words = { 4: HEADER_BYTES - 8 + size, 16: 16, 24: rate, 28: frame * rate, 40: size };
  const halves = { 20: 1, 22: channels, 32: frame, 34: 16 };
  for (const [at, value] of Object.entries(words)) view.setUint32(Number(at), value, true);
  for (const [at, value] of Object.entries(halves)) view.setUint16(Number(at), value, true);
  const samples = new Int16Array(file, HEADER_BYTES);
  let filled = 0;
  for (const part of parts) {
    samples.set(part, filled);
    filled += part.length;
  }
  return file;
}
