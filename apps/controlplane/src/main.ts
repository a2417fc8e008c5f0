import { runApp } from '@plinth/runtime';
import { controlplane } from './app';

runApp(controlplane);
