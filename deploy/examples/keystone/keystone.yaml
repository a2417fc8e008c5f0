# Keystone on mariadb-operator's instance `openstack`, without a cache. docs/tutorial.md shows an existing database.
apiVersion: v1
kind: Secret
metadata:
  name: passwords
  namespace: openstack
stringData:
  AdminPassword: example-only-admin
  GlancePassword: example-only-glance
  PlacementPassword: example-only-placement
---
apiVersion: keystone.openstack.org/v1beta1
kind: KeystoneAPI
metadata:
  name: keystone
  namespace: openstack
spec:
  secret: passwords
  databaseInstance: openstack
  externalCache:
    servers: []
  httpdCustomization:
    processNumber: 1
