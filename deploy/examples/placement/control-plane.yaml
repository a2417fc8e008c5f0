# Placement beside the example Keystone, inside the cluster and without TLS.
apiVersion: core.openstack.org/v1beta1
kind: OpenStackControlPlane
metadata:
  name: cloud
  namespace: openstack
spec:
  secret: passwords
  tls:
    ingress:
      enabled: false
    podLevel:
      enabled: false
  placement:
    template:
      databaseInstance: openstack
      override:
        service:
          public:
            metadata:
              annotations:
                core.openstack.org/ingress_create: 'false'
