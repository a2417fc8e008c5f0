# Keystone and Placement for a trial, as docs/quick-start.md describes. It needs the Secrets `passwords` and `database`.
apiVersion: keystone.openstack.org/v1beta1
kind: KeystoneAPI
metadata:
  name: keystone
spec:
  secret: passwords
  externalDatabase: { host: mariadb, name: keystone, secret: database }
  externalCache:
    servers: ['memcached:11211']
  httpdCustomization:
    processNumber: 1
---
apiVersion: placement.openstack.org/v1beta1
kind: PlacementAPI
metadata:
  name: placement
spec:
  secret: passwords
  externalDatabase: { host: mariadb, name: placement, secret: database }
---
# One MariaDB server, with no TLS, replica or backup.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: mariadb
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 1Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mariadb
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: mariadb }
  template:
    metadata:
      labels: { app: mariadb }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: mariadb
          image: docker.io/library/mariadb:10.11
          command:
            - sh
            - -ec
            - |
              [ -d /data/mariadb/mysql ] || mariadb-install-db --no-defaults --datadir=/data/mariadb --skip-test-db
              quoted() { sed "s/'/''/g" "/login/$1"; }
              login="'$(quoted username)'@'%'"
              cat >/tmp/init.sql <<END
              SET sql_mode = NO_BACKSLASH_ESCAPES;
              CREATE DATABASE IF NOT EXISTS keystone CHARACTER SET utf8;
              CREATE DATABASE IF NOT EXISTS placement CHARACTER SET utf8;
              CREATE OR REPLACE USER $login IDENTIFIED BY '$(quoted password)';
              GRANT ALL ON keystone.* TO $login;
              GRANT ALL ON placement.* TO $login;
              END
              exec mariadbd --no-defaults --datadir=/data/mariadb --socket=/tmp/mariadb.sock --skip-name-resolve --init-file=/tmp/init.sql
          readinessProbe:
            tcpSocket: { port: 3306 }
            periodSeconds: 2
          resources:
            requests: { cpu: 100m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: login, mountPath: /login }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: mariadb } }
        - { name: login, secret: { secretName: database } }
---
apiVersion: v1
kind: Service
metadata:
  name: mariadb
spec:
  selector: { app: mariadb }
  ports: [{ port: 3306 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: memcached
spec:
  selector:
    matchLabels: { app: memcached }
  template:
    metadata:
      labels: { app: memcached }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 11211
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: memcached
          image: docker.io/library/memcached:1.6
          command: [memcached]
          resources:
            requests: { cpu: 50m, memory: 96Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: memcached
spec:
  selector: { app: memcached }
  ports: [{ port: 11211 }]
---
# memcached has no login, and Keystone trusts what it holds.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: memcached
spec:
  podSelector:
    matchLabels: { app: memcached }
  ingress:
    - from:
        - podSelector:
            matchLabels: { service: keystone }
