export { netconfig } from './app';
