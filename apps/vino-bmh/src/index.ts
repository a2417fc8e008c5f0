export { vinoBmh } from './app';
