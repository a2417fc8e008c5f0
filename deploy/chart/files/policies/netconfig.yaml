# Only a static address that is new or has changed is checked.
matchConstraints:
  resourceRules:
    - apiGroups: [osp-director.openstack.org]
      apiVersions: ['*']
      resources: [openstacknetconfigs]
      operations: [CREATE, UPDATE]
variables:
  - name: pins
    expression: object.spec.reservations
  - name: stored
    expression: 'oldObject == null ? dyn({}) : oldObject.spec.reservations'
  - name: ips
    expression: >-
      variables.pins.map(host, variables.pins[host].ipReservations.map(net,
      string(ip(variables.pins[host].ipReservations[net]))).join(' ')).join(' ').split(' ')
  - name: repeatedIps
    expression: >-
      variables.pins.map(host, variables.pins[host].ipReservations.filter(net,
      variables.stored[?host].ipReservations[?net].orValue('') != variables.pins[host].ipReservations[net] &&
      [string(ip(variables.pins[host].ipReservations[net]))].exists(pin,
      variables.ips.indexOf(pin) != variables.ips.lastIndexOf(pin))
      ).map(net, host + ' on ' + net).join(', ')).filter(found, found != '')
  - name: macs
    expression: >-
      variables.pins.map(host, variables.pins[host].macReservations.map(net,
      variables.pins[host].macReservations[net].lowerAscii().findAll('[0-9a-f]+').join()).join(' ')).join(' ').split(' ')
  - name: repeatedMacs
    expression: >-
      variables.pins.map(host, variables.pins[host].macReservations.filter(net,
      variables.stored[?host].macReservations[?net].orValue('') != variables.pins[host].macReservations[net] &&
      [variables.pins[host].macReservations[net].lowerAscii().findAll('[0-9a-f]+').join()].exists(pin,
      variables.macs.indexOf(pin) != variables.macs.lastIndexOf(pin))
      ).map(net, host + ' on ' + net).join(', ')).filter(found, found != '')
validations:
  - expression: size(variables.repeatedIps) == 0
    message: spec.reservations gives an IP address twice
    messageExpression: "'spec.reservations gives an IP address twice; see ' + variables.repeatedIps.join(', ')"
  - expression: size(variables.repeatedMacs) == 0
    message: spec.reservations gives a MAC address twice
    messageExpression: "'spec.reservations gives a MAC address twice; see ' + variables.repeatedMacs.join(', ')"
