module plinth/template-judge

go 1.25

// sprig 2.22 pins none of its own dependencies. These are the versions that the Vino operator was built with.
require (
	github.com/Masterminds/goutils v1.1.1 // indirect
	github.com/Masterminds/sprig v2.22.0+incompatible
	github.com/huandu/xstrings v1.3.2 // indirect
	github.com/imdario/mergo v0.3.10 // indirect
	github.com/mitchellh/copystructure v1.1.1 // indirect
	golang.org/x/crypto v0.31.0 // indirect
)

require (
	github.com/Masterminds/semver v1.5.0 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/mitchellh/reflectwalk v1.0.1 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
)
