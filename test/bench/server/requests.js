// The least that a Node handler can do to read a body and check a token. The floor and the peers share it.

export function readJson(req, onMessage) {
  const chunks = [];
  req.on('data', (chunk) => chunks.push(chunk));
  req.on('end', () => onMessage(JSON.parse((chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)).toString())));
}

/** Puts a JWT check in front of `handler` when the row has an issuer. */
export async function guarded(handler, { issuer: settings }) {
  if (!settings) return handler;
  const { createRemoteJWKSet, jwtVerify } = await import('jose');
  const { issuer, audience, jwksUri } = settings;
  const keys = createRemoteJWKSet(new URL(jwksUri));
  return (req, res) =>
    jwtVerify(req.headers.authorization.slice('Bearer '.length), keys, { issuer, audience }).then(
      () => handler(req, res),
      () => res.writeHead(401).end(),
    );
}
