// Ways to change what a page's scripts hand to the browser.

type Change = (values: unknown[]) => unknown[];

export const nthChanged =
  (place: number, change: (value: unknown) => unknown): Change =>
  (values) =>
    values.map((value, n) => (n === place ? change(value) : value));

/** For a method or a constructor. One that this browser lacks is passed over. */
export function wrapCall(owner: object, name: string, change: Change): void {
  const original: unknown = Reflect.get(owner, name);
  if (typeof original !== 'function') return;
  const wrapped = new Proxy(original, {
    apply: (target, self, values) => Reflect.apply(target, self, change(values)),
    construct: (target, values, subclass) => Reflect.construct(target, change(values), subclass),
  });
  Reflect.set(owner, name, wrapped);
}

export function wrapSetter(owner: object, name: string, change: (value: unknown) => unknown): void {
  const { set, ...rest } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
  if (!set) return;
  Object.defineProperty(owner, name, {
    ...rest,
    set(value: unknown) {
      set.call(this, change(value));
    },
  });
}
