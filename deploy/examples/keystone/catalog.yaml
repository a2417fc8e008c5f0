# A service in the catalog, with its user and its URL.
apiVersion: keystone.openstack.org/v1beta1
kind: KeystoneService
metadata:
  name: placement
  namespace: openstack
spec:
  serviceName: placement
  serviceType: placement
  enabled: true
  serviceUser: placement
  secret: passwords
  passwordSelector: PlacementPassword
---
apiVersion: keystone.openstack.org/v1beta1
kind: KeystoneEndpoint
metadata:
  name: placement
  namespace: openstack
spec:
  serviceName: placement
  endpoints:
    public: https://placement.cloud.example.org
