import send from '@fastify/send';
import { imagePathOf, type ServedImage } from '@plinth/api-director';
import { fastify, type FastifyInstance } from 'fastify';
import { IMAGE_FILE } from './store';

/** Serves the image and its two checksums, with ranges, and nothing else of the folder. */
export function imageRoutes(folder: string, image: ServedImage): FastifyInstance {
  const app = fastify({ forceCloseConnections: true });
  for (const suffix of ['', '.sha256sum', '.md5sum'])
    app.route({
      // Fastify's own answer to HEAD would read the whole file.
      method: ['GET', 'HEAD'],
      url: imagePathOf(image) + suffix,
      async handler({ raw }, reply) {
        const options = { root: folder, contentType: false };
        const { statusCode, headers, stream } = await send(raw, `/${IMAGE_FILE}${suffix}`, options);
        const type = suffix ? 'text/plain' : 'application/octet-stream';
        return reply.code(statusCode).type(type).headers(headers).send(stream);
      },
    });
  return app;
}
