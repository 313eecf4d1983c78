import type { KeyObject } from 'node:crypto';
import { FORMAT } from '../backplane/format.js';
import { nameLimit } from '../config/limits.js';
import type { Settings } from '../config/settings.js';
import { ToolError, invalidParams } from '../protocol/errors.js';
import { nodeCrypto, randomId } from '../support/ids.js';
import { toList } from '../support/objects.js';

const PREFIX = `v${FORMAT}.`;
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Sealed state is `v1.` and then, in base64url, the IV, the AES-256-GCM tag and the encrypted `[expiresAt, value]`. */
export class Sealer {
  readonly #settings: Settings;
  #derivedKeys: KeyObject[] | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Only the same `binding` opens it again. */
  seal(value: unknown, binding: string): string {
    const { stateTtlMs, limits } = this.#settings;
    const iv = Buffer.from(randomId(), 'base64url').subarray(0, IV_BYTES);
    const cipher = nodeCrypto().createCipheriv('aes-256-gcm', this.#keys[0]!, iv).setAAD(Buffer.from(binding));
    const encrypted = [cipher.update(JSON.stringify([Date.now() + stateTtlMs, value])), cipher.final()];
    const sealed = PREFIX + Buffer.concat([iv, cipher.getAuthTag(), ...encrypted]).toString('base64url');
    if (sealed.length > limits.stateBytes) {
      throw new ToolError(`The call's state is past ${nameLimit(limits, 'stateBytes')}.`);
    }
    return sealed;
  }

  open(sealed: string, binding: string): unknown {
    const { limits, secret } = this.#settings;
    if (sealed.length > limits.stateBytes) {
      throw invalidParams(`requestState is past ${nameLimit(limits, 'stateBytes')}.`);
    }
    const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64url');
    // Node's decoder skips what is not base64, so an altered text could give the same bytes.
    const isIntact = sealed === PREFIX + bytes.toString('base64url');
    for (const key of isIntact ? this.#keys : []) {
      const opened = decrypt(bytes, key, binding);
      if (!opened) continue;
      if (opened[0] < Date.now()) throw invalidParams('requestState has expired. Start the call again without it.');
      return opened[1];
    }
    const otherKey = secret
      ? 'was sealed with a "secret" that is no longer listed'
      : 'comes from another process, which needs a shared "secret" in the config';
    throw invalidParams(
      `requestState is not valid: it was altered, belongs to another caller or call, or ${otherKey}.`,
    );
  }

  get #keys(): KeyObject[] {
    const { createSecretKey, hkdfSync, randomBytes } = nodeCrypto();
    return (this.#derivedKeys ??= toList<string | Buffer>(this.#settings.secret ?? randomBytes(32)).map((secret) =>
      createSecretKey(Buffer.from(hkdfSync('sha256', secret, '', 'plain-mcp request state', 32))),
    ));
  }
}

function decrypt(bytes: Buffer, key: KeyObject, binding: string): [expiresAt: number, value: unknown] | undefined {
  try {
    const decipher = nodeCrypto().createDecipheriv('aes-256-gcm', key, bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(binding)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const plain = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()]);
    return JSON.parse(plain.toString()) as [number, unknown];
  } catch {
    return undefined;
  }
}
