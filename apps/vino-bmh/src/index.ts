export { FLAVORS } from './agent/flavors';
export { AGENT_IMAGES } from './agent/pods';
export { vinoBmh } from './app';
export { authorityNameOf, isLabelledFor } from './names';
export { TEMPLATE_NOT_PARSED } from './render/network-data';
export { type Settings, settingsOf } from './settings';
export { daemonSetTemplateRef, isPermitted, networkTemplateRefs, TEMPLATE_KEY } from './spec/references';
