export { vinoBmh } from './app';
export { TEMPLATE_NOT_PARSED } from './render/network-data';
export { type Settings, settingsOf } from './settings';
export { daemonSetTemplateRef, isPermitted, networkTemplateRefs, TEMPLATE_KEY } from './spec/references';
