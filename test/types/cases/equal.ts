type Equal<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `typeOf(value).is<T>()` compiles only if the value's type is exactly `T`; `any` is not. */
export declare function typeOf<Actual>(value: Actual): {
  is<Expected>(...mismatch: Equal<Actual, Expected> extends true ? [] : [actual: Actual, never]): void;
};

// @ts-expect-error the assertion can fail
typeOf(JSON.parse('1')).is<number>();
