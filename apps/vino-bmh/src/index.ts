export { vinoBmh } from './app';
export { type Settings, settingsOf } from './settings';
export { daemonSetTemplateRef, isPermitted, networkTemplateRefs, TEMPLATE_KEY } from './spec/references';
