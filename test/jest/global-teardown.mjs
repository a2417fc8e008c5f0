export default () => globalThis.stopControlPlanePool();
