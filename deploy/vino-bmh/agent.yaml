# Written by `npm run generate`. Change the source, not this file.
apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: vino-agent
  namespace: vino-system
---
apiVersion: v1
data:
  agent: localhost/plinth/vino-agent:0.1.0
  libvirt: localhost/plinth/vino-libvirt:0.1.0
kind: ConfigMap
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: plinth.vino-agent
  namespace: vino-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: vino-agent
  namespace: vino-system
rules:
  - apiGroups:
      - plinth.internal
    resources:
      - hypervisors
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - plinth.internal
    resources:
      - hypervisors/status
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: vino-agent
  namespace: vino-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: vino-agent
subjects:
  - kind: ServiceAccount
    name: vino-agent
    namespace: vino-system
