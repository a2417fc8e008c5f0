export * from './play';
