export { placement } from './app';
