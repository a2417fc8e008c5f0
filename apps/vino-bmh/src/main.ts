import { runApp } from '@plinth/runtime';
import { vinoBmh } from './app';

runApp(vinoBmh);
