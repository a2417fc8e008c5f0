// The packages that every app needs and nothing else, to measure an idle app's memory against.
import { KubeConfig } from '@kubernetes/client-node';
import fastify from 'fastify';
import ipaddr from 'ipaddr.js';
import { pino } from 'pino';
import { collectDefaultMetrics, register } from 'prom-client';

new KubeConfig().loadFromDefault();
collectDefaultMetrics();
void fastify()
  .get('/readyz', () => 'ok')
  .get('/metrics', () => register.metrics())
  .listen({ host: ipaddr.parse('127.0.0.1').toString(), port: 0 })
  .then((url) => pino().info({ url }, 'listening'));
