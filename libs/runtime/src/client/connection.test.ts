import { Agent } from 'node:https';
import { Connection } from './connection';

test('the agent of an earlier certificate is dropped once it carries no request', async () => {
  let renewals = 0;
  const connection = new Connection(() => ({
    getCurrentCluster: () => ({ server: 'https://127.0.0.1:1' }),
    applyToHTTPSOptions: async (options) => (options.ca = `certificate ${renewals++}`),
  }));
  const renew = async () => {
    connection.reload();
    return (await connection.route()).options.agent;
  };
  const watching = await renew();
  watching.sockets.server = [{}];
  const idle = await renew();
  const destroy = jest.spyOn(Agent.prototype, 'destroy');
  await renew();
  await renew();
  expect(destroy.mock.contexts.map((agent) => agent === idle)).toEqual([true]);
  destroy.mockRestore();
});
