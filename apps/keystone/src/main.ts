import { runApp } from '@plinth/runtime';
import { keystone } from './app';

runApp(keystone);
