# A service in the catalog, with its user and its URL.
apiVersion: keystone.openstack.org/v1beta1
kind: KeystoneService
metadata:
  name: glance
  namespace: openstack
spec:
  serviceName: glance
  serviceType: image
  enabled: true
  serviceUser: glance
  secret: passwords
  passwordSelector: GlancePassword
---
apiVersion: keystone.openstack.org/v1beta1
kind: KeystoneEndpoint
metadata:
  name: glance
  namespace: openstack
spec:
  serviceName: glance
  endpoints:
    public: https://glance.cloud.example.org
