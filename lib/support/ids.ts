/** Node's crypto module, loaded on first use: a stdio server may never need it. */
export function nodeCrypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto');
}

const ID_BYTES = 18;
const IDS_PER_REFILL = 128;

let pool = Buffer.alloc(0);

/** An unguessable id, as a flat string: `randomUUID` gives a rope that takes ten times the memory. */
export function randomId(): string {
  if (pool.length === 0) pool = nodeCrypto().randomBytes(ID_BYTES * IDS_PER_REFILL);
  const id = pool.toString('base64url', 0, ID_BYTES);
  pool = pool.subarray(ID_BYTES);
  return id;
}
