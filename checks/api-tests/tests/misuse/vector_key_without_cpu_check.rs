// must say: `Vector`
use hpke_kit::backend::MlKem;
use hpke_kit::kem::MlKem768;
use hpke_kit::{LibcruxPortable, Provider};

type Key = <<LibcruxPortable as Provider<MlKem768>>::Impl as MlKem<MlKem768>>::EncapsulationKey;

fn main() {
    Key::Vector(Default::default());
}
