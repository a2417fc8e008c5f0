# Where Prometheus enforces its own `namespace`, as OpenShift's does, an object's is in `exported_namespace`.
groups:
  - name: plinth
    rules:
      - alert: PlinthObjectStalled
        expr: max by (kind, namespace, exported_namespace, name) (plinth_object_stalled) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.kind }} {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} needs a person. Its Ready condition says why.'
      - alert: PlinthServiceDown
        expr: max by (kind, namespace, exported_namespace, name) (plinth_service_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.kind }} {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} fails real requests. ServingReady says why.'
      - alert: PlinthServiceDegraded
        expr: max by (kind, namespace, exported_namespace, name) (plinth_service_degraded) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.kind }} {{ or $labels.exported_namespace $labels.namespace }}/{{ $labels.name }} has lost its cache or a directory. Its conditions say which.'
      - alert: PlinthPoolNearlyFull
        expr: max by (namespace, exported_namespace, subnet) (plinth_netconfig_pool_used / plinth_netconfig_pool_size) > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'Subnet {{ $labels.subnet }} in {{ or $labels.exported_namespace $labels.namespace }} has issued {{ $value | humanizePercentage }} of its range.'
      - alert: PlinthPoolNearlyFull
        expr: max by (pool) (plinth_vino_pool_used / (plinth_vino_pool_used + plinth_vino_pool_free)) > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: 'IPPool {{ $labels.pool }} has issued {{ $value | humanizePercentage }} of its ranges.'
      - alert: PlinthKeyRotationOverdue
        expr: time() - max by (namespace, exported_namespace) (plinth_keystone_key_rotation_due_timestamp_seconds) > 3600
        labels: { severity: warning }
        annotations:
          summary: 'The token keys in {{ or $labels.exported_namespace $labels.namespace }} are over an hour late. ServiceConfigReady says why.'
