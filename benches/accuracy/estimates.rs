pub fn print(_: &crate::sweeps::Corpus) {}
