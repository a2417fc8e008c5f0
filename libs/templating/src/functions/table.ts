import { fail } from '../errors';
import { arithmetic } from './arithmetic';
import { builtins } from './builtins';
import { casing } from './casing';
import { dicts } from './dicts';
import { encodings } from './encodings';
import { general } from './general';
import { lists } from './lists';
import { paths } from './paths';
import { prose } from './prose';
import { regex } from './regex';
import type { Func } from './signature';
import { strings } from './strings';

const OFFERED: ReadonlyMap<string, Func> = new Map(
  [builtins, strings, casing, prose, paths, arithmetic, lists, dicts, general, encodings, regex].flatMap(
    (group) => Object.entries(group),
  ),
);

/** The rest of sprig 2.22, by the reason for leaving it out. */
const WITHHELD = Object.entries({
  'a template may read nothing but its data': 'env expandenv getHostByName',
  'a template has no clock or time zones':
    'now ago date dateInZone date_in_zone dateModify date_modify htmlDate htmlDateInZone toDate unixEpoch',
  'its result is random, so the output would never settle':
    'randAlpha randAlphaNum randAscii randNumeric shuffle uuidv4 genPrivateKey genCA genSelfSignedCert genSignedCert encryptAES',
  'it is not implemented': 'buildCustomCert decryptAES derivePassword semver semverCompare urlJoin urlParse',
});

export const FUNCTION_NAMES: readonly string[] = [...OFFERED.keys()];

export function findFunction(name: string): Func {
  const func = OFFERED.get(name);
  if (func) return func;
  const [reason] = WITHHELD.find(([, names]) => names.split(' ').includes(name)) ?? [];
  return fail(
    reason ? `function "${name}" is not available: ${reason}` : `function "${name}" is not defined`,
  );
}
