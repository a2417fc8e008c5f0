/** Runs at most `limit` tasks at once, in the order of their arrival. */
export function limiter(limit: number) {
  const turns: (() => void)[] = [];
  let active = 0;
  return async <T>(task: () => Promise<T>): Promise<T> => {
    if (active < limit) active++;
    else await new Promise<void>((resolve) => turns.push(resolve));
    try {
      return await task();
    } finally {
      const next = turns.shift();
      if (next) next();
      else active--;
    }
  };
}
