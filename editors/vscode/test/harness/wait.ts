import { setTimeout as sleep } from "node:timers/promises";

/** How long anything may take. It is generous because the machine may be busy. */
export const patienceMs = Number(process.env.CHIPD_TEST_PATIENCE_MS ?? 90_000);

/** Polls for what gives no event, such as another process's file, and returns the first truthy value. */
export async function eventually<T>(probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = performance.now() + patienceMs;
  while (performance.now() < deadline) {
    const value = await probe();
    if (value) return value;
    await sleep(50);
  }
  throw new Error(`timed out waiting for ${probe.toString()}`);
}
