//! One ladder, with the field operations of each step spread over four lanes.

use crate::arch::Lanes;
use crate::x25519::field::{A24, Factor, Product, Spread, decode, encode};
use crate::x25519::kernel::Job;
use crate::x25519::scalar::Scalars;
use crate::x25519::{BASE_POINT, Bytes};

/// Takes the items one by one. Leaves secrets on the stack, for the caller to wipe.
#[inline(always)]
pub(crate) fn run<F: Spread>(job: Job<'_>) {
    for (i, output) in job.outputs.chunks_mut(1).enumerate() {
        let point = job.points.map_or(&BASE_POINT, |points| points[i]);
        encode(multiply::<F>(job.scalars[i], point), output);
    }
}

/// The result is in lane 0. The comments list lanes by the names in section 5 of RFC 7748.
#[inline(always)]
fn multiply<F: Spread>(scalar: &Bytes, point: &Bytes) -> Factor<F> {
    let [first, odd, upper]: [F::Lanes; 3] =
        [four([1, 0, 0, 0]), four([0, 1, 0, 1]), four([0, 0, 1, 1])];
    let [lefts, rights]: [F::Lanes; 2] = [four([0, 0, 2, 2]), four([1, 1, 3, 3])];
    let scalars = Scalars::<F::Lanes>::clamp(&[scalar; 4]);
    let x1 = decode::<F>(&[point; 4]);
    let (zero, one) = (Product::small(0), Product::small(1));
    let zero_a24 = Product::select(odd, zero, Product::small(A24)).factor();
    let one_x1 = Factor::select(odd, one.factor(), x1);

    // [x2, z2, x3, z3]
    let mut state = Product::select(
        upper,
        Product::select(odd, one, zero),
        Product::select(odd, x1.product(), one),
    );
    let mut previous = F::Lanes::splat(0);
    for position in (0..255).rev() {
        let bit = scalars.bit(position);
        let swap = bit.xor(previous);
        previous = bit;

        // [A, B, C, D]
        let sums = state.permute(lefts).add_or_sub(state.permute(rights), odd);
        // [AA, BB, DA, CB]. As in the other ladder, the swap only chooses the point to double.
        let left = sums.permute(swap.select(four([0, 1, 3, 2]), four([2, 3, 3, 2])));
        let right = sums.permute(swap.select(four([0, 1, 0, 1]), four([2, 3, 0, 1])));
        let products = left.mul(&right);
        // [BB, E, DA + CB, DA - CB]
        let mixed = Product::select(first, products.permute(lefts), zero)
            .add_or_sub(products.permute(rights), odd);
        // [AA, BB + a24 E, (DA + CB)^2, (DA - CB)^2]
        let scaled = mixed
            .mul(&Factor::select(upper, zero_a24, mixed))
            .add(Product::select(upper, products, zero));
        state = scaled.mul(&Factor::select(upper, mixed, one_x1));
    }
    let state = state.factor();
    state.mul(&state.permute(rights).invert()).factor()
}

#[inline(always)]
fn four<L: Lanes>([a, b, c, d]: [u64; 4]) -> L {
    L::load(&[a, b, c, d, 0, 0, 0, 0])
}
