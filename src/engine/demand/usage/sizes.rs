//! A few request sizes that stand for many.

use super::RequestSize;

const SIDE: usize = 8;
const COUNT: usize = SIDE * SIDE;

/// Up to 64 sizes with the sample's means, its spread of inputs and of outputs, and about its pairing of them.
pub(super) fn representative(mut sample: Vec<RequestSize>) -> Vec<RequestSize> {
    sample.sort_unstable_by_key(|size| (size.input_tokens, size.output_tokens));
    if sample.len() <= COUNT {
        return sample;
    }
    let inputs = slice_means(&sample, |size| size.input_tokens);
    // Within each eighth by input, the slices by output tell which outputs go with those inputs.
    let len = sample.len();
    for band in 0..SIDE {
        sample[band * len / SIDE..(band + 1) * len / SIDE].sort_by_key(|size| size.output_tokens);
    }
    let ranks = |values: Vec<u32>| {
        let mut order: Vec<usize> = (0..COUNT).collect();
        order.sort_by_key(|index| values[*index]);
        order
    };
    let by_input = ranks(slice_means(&sample, |size| size.input_tokens));
    let by_output = ranks(slice_means(&sample, |size| size.output_tokens));
    sample.sort_unstable_by_key(|size| size.output_tokens);
    let outputs = slice_means(&sample, |size| size.output_tokens);
    let mut sizes = vec![RequestSize { input_tokens: 0, output_tokens: 0 }; COUNT];
    for rank in 0..COUNT {
        sizes[by_input[rank]].input_tokens = inputs[rank];
        sizes[by_output[rank]].output_tokens = outputs[rank];
    }
    sizes
}

fn slice_means(sample: &[RequestSize], tokens: impl Fn(&RequestSize) -> u32) -> Vec<u32> {
    let mean = |index: usize| {
        let slice = &sample[index * sample.len() / COUNT..(index + 1) * sample.len() / COUNT];
        (slice.iter().map(|size| f64::from(tokens(size))).sum::<f64>() / slice.len() as f64).round() as u32
    };
    (0..COUNT).map(mean).collect()
}
