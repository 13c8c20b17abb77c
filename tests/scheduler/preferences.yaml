# Rules that keep no pod off a node, and still decide where the room is left.
kind: NodePool
metadata: {name: main}
spec:
  template:
    spec:
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6a, c6a]}
---
kind: NodePool
metadata: {name: memory}
spec:
  template:
    metadata: {labels: {role: memory}}
    spec:
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [r6a]}
      taints: [{key: memory, effect: PreferNoSchedule}]
---
kind: Deployment
metadata: {name: redis}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: redis}}
    spec:
      nodeSelector: {role: memory}
      containers: [{resources: {requests: {cpu: 1, memory: 20Gi}}}]
---
kind: Deployment
metadata: {name: web}
spec:
  replicas: 20
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {tier: front}}
      containers: [{resources: {requests: {cpu: 600m, memory: 1Gi}}}]
---
kind: Deployment
metadata: {name: api}
spec:
  replicas: 8
  template:
    metadata: {labels: {app: api, tier: front}}
    spec:
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 50
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector: {matchLabels: {app: redis}}
      containers: [{resources: {requests: {cpu: 800m, memory: 2Gi}}}]
---
kind: Deployment
metadata: {name: worker}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: worker}}
    spec:
      nodeSelector: {karpenter.sh/nodepool: main}
      containers: [{resources: {requests: {cpu: 3500m, memory: 4Gi}}}]
