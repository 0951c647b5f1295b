use pyo3::prelude::*;

/// The words of a text, as a list in JSON.
#[pyfunction]
fn find(text: &str) -> String {
    let word = regex::Regex::new(r"\w+").unwrap();
    let words: Vec<&str> = word.find_iter(text).map(|found| found.as_str()).collect();
    serde_json::to_string(&words).unwrap()
}

#[pymodule]
fn words(_python: Python, module: &PyModule) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(find, module)?)
}
