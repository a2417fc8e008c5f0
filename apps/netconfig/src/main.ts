import { runApp } from '@plinth/runtime';
import { netconfig } from './app';

runApp(netconfig);
