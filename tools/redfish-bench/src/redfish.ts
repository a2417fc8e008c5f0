import { Client } from 'undici';

export interface Login {
  readonly ca: string;
  readonly credentials: string;
}

/** One connection to a Redfish service. Each method throws unless the service has done what was asked. */
export class Redfish {
  private readonly client: Client;

  constructor(
    origin: string,
    private readonly login?: Login,
  ) {
    this.client = new Client(origin, { connect: { ca: login?.ca } });
  }

  async queryPower(system: string): Promise<void> {
    const answer = await this.send('GET', system);
    if (!answer.includes('"PowerState"')) throw new Error(`${system} has no power state: ${answer}`);
  }

  async setBoot(system: string, target: 'Pxe' | 'Hdd'): Promise<void> {
    const Boot = { BootSourceOverrideTarget: target, BootSourceOverrideEnabled: 'Continuous' };
    await this.send('PATCH', system, { Boot });
  }

  async switchOn(system: string): Promise<void> {
    await this.send('POST', `${system}/Actions/ComputerSystem.Reset`, { ResetType: 'On' });
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async send(method: 'GET' | 'PATCH' | 'POST', path: string, body?: object): Promise<string> {
    const reply = await this.client.request({
      method,
      path: `/redfish/v1/Systems/${path}`,
      headers: {
        'content-type': body && 'application/json',
        authorization: this.login && `Basic ${btoa(this.login.credentials)}`,
      },
      body: JSON.stringify(body),
    });
    const answer = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${method} ${path} gave ${reply.statusCode}: ${answer}`);
    return answer;
  }
}
