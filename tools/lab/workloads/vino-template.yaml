# A user's own DaemonSet template, modelled on the original's. Only simulated nodes get its pods.
apiVersion: v1
kind: Namespace
metadata:
  name: vino-system
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: vino-builder
  namespace: vino-system
---
# The builder reads its input from an annotation on its node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plinth-vino-builder
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plinth-vino-builder
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plinth-vino-builder }
subjects:
  - { kind: ServiceAccount, name: vino-builder, namespace: vino-system }
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: vino-daemonset-template
  namespace: vino-system
data:
  template: |
    metadata:
      annotations:
        # Lets a Vino replace the images below, in spec.daemonSetOptions.
        plinth.internal/images-from-vino: "true"
    spec:
      # Replacing a pod stops libvirt on its node, so a person chooses when.
      updateStrategy: { type: OnDelete }
      template:
        spec:
          serviceAccountName: vino-builder
          hostNetwork: true
          hostPID: true
          hostIPC: true
          containers:
            - name: libvirt
              image: quay.io/airshipit/libvirt:latest-ubuntu_bionic
              command: [/tmp/libvirt.sh]
              securityContext: { privileged: true, runAsUser: 0 }
              volumeMounts:
                - { name: run, mountPath: /run }
                - { name: devices, mountPath: /dev }
                - { name: cgroups, mountPath: /sys/fs/cgroup }
                - { name: modules, mountPath: /lib/modules, readOnly: true }
                - { name: disks, mountPath: /var/lib/libvirt, mountPropagation: Bidirectional }
                - { name: state, mountPath: /var/lib/vino }
                - { name: state, subPath: qemu, mountPath: /etc/libvirt/qemu }
                - { name: state, subPath: storage, mountPath: /etc/libvirt/storage }
                - { name: state, subPath: logs, mountPath: /var/log/libvirt }
            - name: sushy
              image: quay.io/metal3-io/sushy-tools
              command: [sushy-emulator, --interface, "::", --port, "8000"]
              # Declared so that the scheduler keeps a second Vino off the node.
              ports:
                - { name: redfish, containerPort: 8000 }
              readinessProbe:
                httpGet: { host: 127.0.0.1, port: 8000, path: /redfish/v1/Systems }
              volumeMounts:
                - { name: sockets, mountPath: /var/run/libvirt }
                - { name: disks, mountPath: /var/lib/libvirt }
            - name: vino-builder
              image: quay.io/airshipit/vino-builder
              securityContext: { privileged: true, runAsUser: 0 }
              env:
                # It looks its node up by this, and a node's name need not be its host name.
                - name: HOSTNAME
                  valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
              readinessProbe:
                exec: { command: [test, -e, /tmp/healthy] }
              volumeMounts:
                - { name: sockets, mountPath: /var/run/libvirt }
                - { name: devices, mountPath: /dev }
                - { name: disks, mountPath: /var/lib/libvirt }
                - { name: flavors, mountPath: /var/lib/vino-builder/flavors }
                - { name: flavor-templates, mountPath: /var/lib/vino-builder/flavor-templates }
                - { name: network-templates, mountPath: /var/lib/vino-builder/network-templates }
                - { name: storage-templates, mountPath: /var/lib/vino-builder/storage-templates }
          volumes:
            - { name: run, hostPath: { path: /run } }
            - { name: sockets, hostPath: { path: /run/libvirt, type: DirectoryOrCreate } }
            - { name: devices, hostPath: { path: /dev } }
            - { name: cgroups, hostPath: { path: /sys/fs/cgroup } }
            - { name: modules, hostPath: { path: /lib/modules } }
            - { name: disks, hostPath: { path: /var/lib/libvirt, type: DirectoryOrCreate } }
            - { name: state, hostPath: { path: /var/lib/vino, type: DirectoryOrCreate } }
            # A site's own: the sizes of its VMs, and libvirt's XML for them, their networks and their disks.
            - { name: flavors, configMap: { name: vino-flavors } }
            - { name: flavor-templates, configMap: { name: vino-flavor-templates } }
            - { name: network-templates, configMap: { name: vino-network-templates } }
            - { name: storage-templates, configMap: { name: vino-storage-templates } }
