const pending: (() => unknown)[] = [];

/** Runs `cleanup` after the current test, newest first. */
export function afterTest(cleanup: () => unknown) {
  pending.push(cleanup);
}

export const mochaHooks = {
  async afterEach() {
    for (const cleanup of pending.splice(0).reverse()) await cleanup();
  },
};
