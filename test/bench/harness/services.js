// Each service gives `settings` for the servers, `headers` for the clients, and `stop`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';

async function listening(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

async function issuer() {
  const { publicKey, privateKey } = await generateKeyPair('RS256');
  const header = { alg: 'RS256', kid: 'bench' };
  const keys = JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), ...header }] });
  const server = await listening((_req, res) => res.writeHead(200, { 'content-type': 'application/json' }).end(keys));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const settings = { issuer: origin, audience: 'http://127.0.0.1/mcp', jwksUri: `${origin}/jwks` };
  const token = await new SignJWT({ scope: 'search', client_id: 'bench-client' })
    .setProtectedHeader({ ...header, typ: 'at+jwt' })
    .setIssuer(settings.issuer)
    .setAudience(settings.audience)
    .setSubject('reader')
    .setIssuedAt()
    .setExpirationTime('1h')
    .sign(privateKey);
  return { settings, headers: { authorization: `Bearer ${token}` }, stop: () => server.close() };
}

async function redis() {
  const probe = await listening();
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const flags = ['--port', String(port), '--bind', '127.0.0.1', '--save', ''];
  const child = spawn('redis-server', flags, { stdio: ['ignore', 'pipe', 'inherit'] });
  const stop = () => child.kill();
  process.on('exit', stop);
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (output) => output.includes('Ready to accept') && resolve());
    child.on('error', (error) => reject(new Error(`This row needs redis-server on the PATH: ${error.message}`)));
    child.on('exit', (code) => reject(new Error(`redis-server exited with ${code}`)));
  });
  return { settings: { url: `redis://127.0.0.1:${port}` }, stop };
}

export const services = { issuer, redis };
