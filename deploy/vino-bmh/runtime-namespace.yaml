# The base leaves this out, because `kubectl delete -k` would then delete every host in it.
apiVersion: v1
kind: Namespace
metadata:
  name: vino-system
  labels:
    pod-security.kubernetes.io/enforce: privileged
