import { configureGlobal } from 'fast-check';

// The same cases on every run. Set PLINTH_SEED to explore others.
configureGlobal({ seed: Number(process.env.PLINTH_SEED ?? 1) });
