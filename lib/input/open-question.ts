import { ignore } from '../support/async.js';

/** The promise of an answer that has not been given. It never settles, and tells when anything waits for it. */
export class OpenQuestion extends Promise<never> {
  readonly #onWait: () => void;

  constructor(onWait: () => void) {
    super(ignore);
    this.#onWait = onWait;
  }

  // `await` calls this only for a subclass.
  // oxlint-disable-next-line unicorn/no-thenable -- it is a promise
  override then(): Promise<never> {
    this.#onWait();
    return this;
  }

  override finally(): Promise<never> {
    return this.then();
  }
}
