/** An address that an audio element can play, for any stored sound. */

/** @param {string} address Of a sound, or of a long one's first piece. */
export async function playable(address) {
  if (!address.endsWith(".chunks")) return address;
  const [{ fromChunks }, reply] = await Promise.all([
    import("./run/media/chunks.js"),
    fetch(address),
  ]);
  const wav = await fromChunks(await reply.arrayBuffer(), new Map());
  return URL.createObjectURL(new Blob([wav], { type: "audio/wav" }));
}
