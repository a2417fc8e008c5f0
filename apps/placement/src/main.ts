import { runApp } from '@plinth/runtime';
import { placement } from './app';

runApp(placement);
