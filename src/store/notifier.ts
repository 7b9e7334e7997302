/** Tells of what this process has committed, for its logs and metrics. A listener must not throw. */
export class Notifier<T> {
  private readonly listeners = new Set<(item: T) => void>();

  listen(listener: (item: T) => void): Disposable {
    this.listeners.add(listener);
    return { [Symbol.dispose]: () => this.listeners.delete(listener) };
  }

  notify(item: T): void {
    for (const listener of this.listeners) listener(item);
  }
}
